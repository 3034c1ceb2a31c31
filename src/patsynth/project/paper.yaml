# What the `paper` preset changes in the template's params.yaml. See docs/paper.md.
grid:
  generators:
    [qwen3_4b, qwen3_4b_distinctive, qwen2_5_7b, llama3_1_8b, phi4_mini, gemma3_12b, mistral_7b]
  classifiers: [bert_for_patents, modernbert, llama3_2_1b]
  ratios: [1, 5, 10, original]

study_settings:
  mixing:
    shares: [0.2, 0.4, 0.6, 0.7, 0.8, 1.0]
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b, phi4_mini]
    strategies: [synthesis]
  scaling:
    shares: [0.1, 0.25, 0.5, 0.75, 1.0]
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b, phi4_mini]
  curriculum:
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b, phi4_mini]
    strategies: [synthesis]
    ratios: [1, 10]
  substitution:
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b, phi4_mini, llama3_1_8b, gemma3_12b]
    ratios: [1, 5, 10, original]
  quality_filter:
    cutoffs: [0.5, 0.7, 0.9]
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b, phi4_mini, llama3_1_8b, gemma3_12b]
    ratios: [1, original]
  ensembles:
    classifiers: [bert_for_patents]
    generators: [qwen3_4b, qwen2_5_7b, llama3_1_8b, phi4_mini, gemma3_12b, mistral_7b]
    strategies: [synthesis]
    ratios: [1, 5]
  filter_ablation:
    classifiers: [bert_for_patents]
    generators: [qwen3_4b, phi4_mini, llama3_1_8b, gemma3_12b]
    ratios: [1, original]
  extra_fields:
    classifiers: [llama3_2_1b]
    ratios: [1, original]
  leakage:
    classifiers: [bert_for_patents, modernbert]
    strategies: [synthesis]
    prompts: [hidden]
    prompted_generators: [qwen3_4b]
    embedder: patentsberta
    near_test: 0.8
  fidelity:
    embedders: [AI-Growth-Lab/PatentSBERTa, sentence-transformers/all-mpnet-base-v2]
    samples: 2000
  judge:
    # The study's judges were hosted models. To use one, add it under `generators`.
    judges: [gemma3_12b, qwen2_5_7b, llama3_1_8b]
    samples: 1150  # of each of 14 corpora
    words: 2000
    rubric:
      plausibility: could it pass for a real patent? 1 is plainly invented or senseless, 3 is
        believable but flawed, and 5 cannot be told from a real one.
      label_consistency: do the topics fit the text? 1 is none of them, 3 is some, and 5 is all.
      novelty: is it an invention of its own? 1 is boilerplate, 3 has some detail in a stock
        pattern, and 5 is a particular and new technical approach.
  losses:
    losses: [bce, weighted_bce, focal, asymmetric, class_balanced, distribution_balanced]
    classifiers: [bert_for_patents, modernbert]
    ratios: [1, 5]
  augmentation:
    rephrasings: 100  # AugGPT, at the first ratio
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b]
    strategies: [synthesis]
    ratios: [1, 5]
  capacity:
    classifiers: [llama3_2_1b, llama3_2_1b_high_capacity]
    generators: [qwen2_5_7b]
    strategies: [paraphrase]
    ratios: [1, original]
  more_seeds:
    seeds: [42, 123, 456, 789, 1024]
    classifiers: [bert_for_patents, modernbert]
    generators: [qwen3_4b, qwen2_5_7b, llama3_1_8b, phi4_mini, gemma3_12b, mistral_7b]
    ratios: [1, 5]
  retrieval:
    embedders: [patentsberta, nvidia/llama-embed-nemotron-8b]
    queries: 2000
    judgements: null
  embedding_tuning:
    embedder: qwen3_embedding
    generators: [qwen3_4b]
    ratios: [1, original]
    queries: 1000
    patents: 100000

# The usual demo is too small for the ratios to differ.
data:
  demo: {train: 2000, unlabelled: 0}

filters: {min_title_words: 5, min_abstract_words: 50}

generators:
  qwen3_4b: &generator {per_label: 500, top_up: 0, temperature: 0.8, top_p: 0.9, examples: 3}
  qwen3_4b_distinctive: {<<: *generator, embedder: nvidia/llama-embed-nemotron-8b}
  qwen2_5_7b: &shorter {<<: *generator, max_tokens: 1024}
  llama3_1_8b: *shorter
  phi4_mini: *shorter
  gemma3_12b: *shorter
  mistral_7b: *shorter

classifiers:
  bert_for_patents: &encoder
    controls: [eda, back_translation]
    thresholds: plain
    off_topic_share: 0
  modernbert: {<<: *encoder, precision: float32, attention: eager}
  llama3_2_1b: &instruction {thresholds: plain, off_topic_share: 0}
  llama3_2_1b_high_capacity: *instruction
