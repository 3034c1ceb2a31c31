import pytest

from patsynth.project.paths import TEMPLATE
from patsynth.release.config import doubtful_line


def config(line, section='remote "storage"'):
    return f"{(TEMPLATE / 'dvc-config').read_text()}['{section}']\r\n    {line}\r\n"


@pytest.mark.parametrize(
    "line",
    [
        "url = s3://bucket/patents",
        "url = ssh://me@files.example:2222/srv/store",
        "url = ../store",
        r"url = D:\Équipe brevets\store",
        'url = "/mnt/a, b/store"',
        "endpointurl = http://[::1]:9000",
        "sse_kms_key_id = arn:aws:kms:eu-west-1:1:key/a-b",
        "ask_password = true",
        "# The team's bucket.",
    ],
)
def test_what_is_known_to_be_harmless_passes(line):
    assert doubtful_line(config(line)) is None


@pytest.mark.parametrize(
    ("line", "section"),
    [
        *(
            (line, 'remote "storage"')
            for line in (
                "sse_customer_key = HUSH",
                "access_key_id = HUSH",
                "an_option_of_next_year = HUSH",
                "url = https://files.example/store?sig=HUSH",
                "url = https://files.example/store;sig=HUSH",
                "url = http://HUSH@files.example",
                "url = ssh://me:HUSH@files.example",
                "endpointurl = https://HUSH@files.example",
                "url = /store  # HUSH",
                "# password = HUSH",
                "HUSH",
            )
        ),
        ("token = HUSH", "studio"),
        ("git_remote = https://HUSH@git.example/a.git", "exp"),
        ("url = postgresql://me:HUSH@db.example", 'db "mine"'),
    ],
)
def test_all_else_is_named_by_its_line_and_not_repeated(line, section):
    found = doubtful_line(config(line, section))
    assert found.endswith("line 5")
    assert "HUSH" not in found
