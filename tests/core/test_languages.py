import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patsynth_core.label_names import name_pattern
from patsynth_core.languages import language_of
from patsynth_core.near_copies import repeats, taken_from
from patsynth_core.words import first_words, word_count, word_sequence, words_of

PUMP = "一种血泵 包括泵壳和叶轮 叶轮由磁力悬浮在泵壳内 控制器根据压力调节叶轮的转速。"
VALVE = "一种阀门 包括阀体和阀芯 阀芯在弹簧的作用下封闭阀体内的通道 手柄用于打开通道。"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("A pump that moves blood through a filter.", "en"),
        ("Waste battery crusher, has shell fixed on frame, rotor driven by small motor", "en"),
        ("Moiré pattern sensor", "en"),
        ("de novo peptide", "en"),
        ("TNF-\u03b1 at 5 µg", "en"),
        ("", "en"),
        ("12/34 (56)", "en"),
        ("A pump (血泵) that moves blood through a filter.", "en"),
        (PUMP, "zh"),
        ("基于5G-V2X的车载天线", "zh"),
        ("血液をフィルタに送るポンプ", "ja"),
        ("혈액을 필터로 보내는 펌프", "ko"),
        ("Verfahren zur Herstellung", "de"),
        ("L'invention concerne une pompe qui fait circuler le sang dans un filtre.", "fr"),
        ("Een pomp of een klep voor het verplaatsen van bloed of plasma is beschreven.", "nl"),
        ("Способ получения стали", "ru"),
        ("ปั๊มน้ำสำหรับการเกษตร", "th"),
    ],
)
def test_language(text, language):
    assert language_of(text) == language


def test_english_and_chinese_need_no_language_model():
    probe = f"""
import sys
from patsynth_core.languages import language_of
print(language_of("A pump that moves blood."), language_of("Stent"), language_of({PUMP!a}))
assert "py3langid" not in sys.modules
"""
    assert subprocess.check_output([sys.executable, "-c", probe]).split() == [b"en", b"en", b"zh"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A two-way valve_2, 5 µm", ["two", "way", "valve_2", "µm"]),
        ("\uff2c\uff25\uff24光源。灯", ["led", "光源", "光", "源", "灯"]),
        ("펌프를", ["펌프", "프를", "펌", "프", "를"]),
        ("पानी का पंप।", ["पानी", "का", "पंप"]),
        ("Du\u0308se", ["düse"]),
    ],
)
def test_words(text, words):
    assert words_of(text) == words


def test_lengths_and_sequences_without_spaces():
    assert word_count("一种LED光源。包括灯") == 5
    assert first_words("一种LED光源。包括灯", 3) == "一种LED光源。"
    assert word_sequence("A LED光源!") == ("a", "led", "光", "源")


@given(st.text("ab é,\n光源の。"), st.integers(0, 9))
def test_a_text_is_cut_to_its_word_limit(text, most):
    assert word_count(first_words(text, most)) == min(most, word_count(text))


@given(st.text("ab é,\t\n"), st.none() | st.integers(0, 9))
def test_text_with_spaces_is_cut_at_them(text, most):
    assert first_words(text, most) == " ".join(text.split()[:most])


def test_chinese_copies_are_found_whatever_their_clauses():
    reworded = PUMP.replace(" ", "") + "效果好"
    assert repeats([PUMP, VALVE, reworded], 0.8).tolist() == [False, False, True]
    found = taken_from(["叶轮由磁力悬浮在泵壳", "一种壳体内的手动控制器"], [VALVE, PUMP])
    assert [(rows.tolist(), columns.tolist()) for rows, columns, _ in found] == [([0], [1])]


def test_a_name_is_found_inside_a_chinese_clause_but_not_inside_a_word():
    assert name_pattern(["叶轮", "LED"]).findall("包括叶轮和LED灯 sled") == ["叶轮", "LED"]
