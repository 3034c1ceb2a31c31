# Every setting of a patsynth project. After a change, `patsynth run` repeats only what it affects.
format: 3

# What runs. Catalogue entries that are not named here cost nothing.
grid:
  generators: [smollm2_360m]
  classifiers: [kernel_ridge]
  tuned_embedders: []  # each name under `embedders` is tuned, and kept in models/embedders
  # `original` trains on all labelled patents; 1, 5 and 10 on about 3, 15 and 30 per label.
  # The verdict and the shipped model are those of the first.
  ratios: [original]
  seeds: [42, 123, 456]
  metric: micro_f1  # or macro_f1, if rare labels matter as much as common ones

# What an LLM does beside writing. Each use gets a verdict of its own; see docs/uses.md.
llm:
  uses: []  # any of query, label, describe and ask
  generator: null  # a model under `generators`; null is the first in grid.generators
  label_budget: 500  # how many unlabelled patents it labels
  model_labelled: null  # a file in data/input with labels that a model gave elsewhere
  described: null  # likewise a taxonomy, with descriptions that a model wrote
  queries: null  # likewise a taxonomy, with search queries that a model wrote
  ask_patents: 1000  # asking is measured on at most so many held-out patents
  examples: 16  # labelled patents in a request
  example_words: 100
  most_labels: 300  # with more, a request lists only those nearest to its patent

# With a recall, thresholds are set to find that share of the relevant patents, and review goes best
# first until a rule says that it may stop. See docs/screening.md.
screening:
  recall: null  # such as 0.95
  label: null  # the label to find; null is any label

# Any of the names under `study_settings`; see docs/studies.md.
studies: []

# A study covers the first ratio, and every generator and classifier of the grid. To change that,
# give it `ratios`, `generators`, `strategies` or `classifiers`.
study_settings:
  mixing: {shares: [0.2, 0.4, 0.6, 0.8, 1.0]}
  scaling: {shares: [0.1, 0.25, 0.5, 0.75, 1.0]}
  curriculum: {}
  substitution: {}
  quality_filter: {cutoffs: [0.5, 0.7, 0.9]}
  ensembles: {}
  filter_ablation: {}
  extra_fields: {}
  leakage: {prompts: [hidden], near_test: 0.8}  # each of hidden, scrubbed writes one more corpus
  fidelity: {embedders: null, samples: 2000}  # null is the first classifier's embedder
  judge: {judges: null, samples: 30}  # names under `generators`; null is the grid's first
  losses: {}
  augmentation: {rephrasings: 6}  # of each patent, as in AugGPT
  capacity: {}
  more_seeds: {seeds: [789, 1024]}
  # `judgements` is a file in data/input: TREC qrels, or a table of citing and cited patents.
  retrieval: {embedders: null, queries: 2000, judgements: null}
  embedding_tuning: {embedder: minilm, queries: 400, patents: 400}

# Where cells run. No result depends on it.
executor:
  kind: serial  # or processes; or ray, which needs patsynth[ray]
  workers: null  # null is as many as fit
  cpus_per_cell: 1
  gpus_per_cell: null  # null is one for each fine-tuning; 0.5 puts two on a GPU, and 0 none
  address: null  # a Ray cluster's host:port; null starts one on this machine

# Files in data/input, or Hugging Face datasets by name. With no files, the demo corpus is used.
data:
  documents: []
  labels: null
  validation: null
  test: null
  unlabelled: []
  max_unlabelled: 2500  # a sample of this size helps training; `predict` takes any number
  seed: 0
  read:
    columns: {}  # such as {abstract: Summary}, for a header that is not recognised
    sheet: null
    labels_from_codes: null  # section, class, subclass, group or subgroup
    unlabelled_rows: pool  # or negatives: a patent without labels belongs to none
  demo: {train: 74, validation: 500, test: 1000, unlabelled: 2008}

# Where no validation or test file is given, one is cut from the documents. The shipped model is
# still trained on all of them.
split:
  cross_validate_below: 1000  # with fewer patent families, nested folds stand in
  folds: 5
  validation_share: 0.15
  test_share: 0.15
  near_copy: 0.95  # texts with this TF-IDF cosine stay on the same side
  seed: 0

# The study asks for 5 title words and 50 abstract words.
filters:
  min_title_words: 1
  min_abstract_words: 30
  label_name_share: 0.3  # more of a text than this in label names is stuffing
  real_copy: 0.95  # TF-IDF cosine with a real patent in any split
  real_resemblance: 0.8  # from here, a sample counts as made from that patent
  self_copy: 0.9

# Used by a classifier that lists them among its controls.
augmenters:
  eda:
    wordnet: /usr/share/wordnet  # the folder with data.noun
    share: 0.1  # of the words are changed
  back_translation:
    model: facebook/nllb-200-distilled-600M
    language: eng_Latn
    pivot: deu_Latn
    prompt: null  # for a model that takes one, such as "Translate {source} to {target}:"
    beams: 4

generators:
  # Small enough for a CPU: short prompts, and replies in plain text.
  smollm2_360m:
    engine: transformers
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    strategies: [synthesis]  # also angled, grounded, paraphrase, rephrase, summary
    domain: patent
    reply_format: plain
    prompt_families: [short]
    per_label: 6
    top_up: 0.34  # up to this share more is asked for, to replace rejected samples
    label_sets: single
    examples: 1
    max_tokens: 96
    temperature: 0.8
    top_p: 0.9
    top_k: 50
    seed: 0

  # Any OpenAI-compatible server.
  server:
    engine: server
    url: http://localhost:8000/v1
    model: Qwen/Qwen3-4B-Instruct-2507
    api_key_env: auto  # the variable with its key; auto is OPENAI_API_KEY, for a lone server
    concurrency: 16  # at most
    strategies: [synthesis]
    domain: patent
    prompt_families: [patent, faq, summary, comparison]
    per_label: 20
    top_up: 0.5
    examples: 3
    best_of: 1
    max_tokens: 1024
    temperature: 0.8
    top_p: 0.9
    seed: 0
    # With prices, `patsynth preview` estimates the cost. A cap stops a run and keeps its work.
    prompt_price_per_million: 0
    completion_price_per_million: 0
    cached_price_per_million: null  # Of prompt tokens in the server's cache; null is the full price.
    max_cost: null
    max_total_tokens: null

  # The study's generators, on vLLM: install patsynth[vllm].
  qwen3_4b:
    engine: vllm
    model: Qwen/Qwen3-4B-Instruct-2507
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    max_tokens: 2048
    context_length: 8192
    tensor_parallel: 1
    quantization: null
  qwen3_4b_distinctive:
    engine: vllm
    model: Qwen/Qwen3-4B-Instruct-2507
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    max_tokens: 2048
    context_length: 8192
    example_choice: farthest
    seed: 1  # with the seed of qwen3_4b, its paraphrases would be the very same
  qwen2_5_7b:
    engine: vllm
    model: Qwen/Qwen2.5-7B-Instruct
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    context_length: 8192
  llama3_1_8b:
    engine: vllm
    model: meta-llama/Llama-3.1-8B-Instruct
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    context_length: 8192
  phi4_mini:
    engine: vllm
    model: microsoft/Phi-4-mini-instruct
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    context_length: 8192
  gemma3_12b:
    engine: vllm
    model: google/gemma-3-12b-it
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    context_length: 8192
  mistral_7b:
    engine: vllm
    model: mistralai/Mistral-7B-Instruct-v0.3
    strategies: [synthesis, paraphrase]
    per_label: 100
    best_of: 3
    context_length: 8192

# Where a setting is a list, validation data chooses among its values.
classifiers:
  kernel_ridge:
    kind: kernel_ridge
    embedder: sentence-transformers/all-MiniLM-L6-v2
    label_names: true  # each label's name is one more example of it
    self_training: false  # also learn from unlabelled patents, with the labels first predicted
    # Tried beside real only and duplicate-to-match. Also: same_steps, eda, back_translation.
    controls: [oversample, names_only]
    synthetic_weights: [0.03, 0.1, 0.3, 1.0]  # a real patent weighs 1
    off_topic_share: 0.025  # the share of relevant patents that may be marked off topic; 0 is none
    use_extra: true  # the columns named in data.read.columns.extra
    use_codes: true  # IPC or CPC codes, unless the labels are those codes
    gamma: 2
    tfidf_weights: [0.3, 1.0]
    penalties: [0.1, 0.5]
    name_weights: [0.0, 0.2, 0.5]  # of the guess from the label names alone
    name_word_weights: [0.1, 0.3]  # of the words of a label's name standing in the text
    code_weights: [0.0, 0.4]  # of what the codes say
    claim_weights: [1.0, 0.3]  # of the first claim's words; 1 is like the abstract's
    neighbours: 10
    neighbour_share: 0.5  # how far an embedding moves toward similar real patents

  # Fine-tuned models; see docs/fine-tuning.md. They also take the keys above from `embedder` to
  # `use_codes`. Each loss, control and synthetic weight is one more training run.
  minilm:  # small enough for a laptop
    kind: encoder
    model: sentence-transformers/all-MiniLM-L6-v2
    max_tokens: 256
    head: fitted  # before the encoder moves, which suits few patents
    dropout: false
    # Also: weighted_bce, focal, asymmetric, class_balanced, distribution_balanced.
    losses: [bce]
    controls: []
    synthetic_weights: [1.0]
    learning_rate: 5.0e-5
    batch_size: 16
    epochs: 3
    patience: null  # epochs without a gain on validation before it stops; null runs them all
    stopping_patents: null  # a cap on the validation patents scored after each epoch
    device: auto  # or cpu, cuda, mps
    precision: auto  # bfloat16 where the hardware has it; or float32
    attention: auto  # or sdpa, eager

  # The study's classifiers, for a GPU.
  bert_for_patents:
    kind: encoder
    model: anferico/bert-for-patents
    max_tokens: 512
    head: random
    dropout: true
    label_names: false
    use_extra: false
    losses: [bce]
    learning_rate: 2.0e-5
    batch_size: 16
    epochs: 10
    patience: 3
    precision: float32
    attention: sdpa
  modernbert:
    kind: encoder
    model: answerdotai/ModernBERT-base
    max_tokens: 1024
    head: random
    dropout: true
    label_names: false
    use_extra: false
    losses: [bce]
    learning_rate: 2.0e-5
    batch_size: 16
    epochs: 10
    patience: 3
    # The study cured a collapse of this model with float32 and eager.
    precision: auto
    attention: sdpa
  llama3_2_1b:  # a gated model: set HF_TOKEN
    kind: instruction
    model: meta-llama/Llama-3.2-1B-Instruct
    max_tokens: 2048
    label_names: false
    use_extra: false
    lora_rank: 32
    lora_alpha: 16
    lora_dropout: 0.05
    quantization: nf4  # on CUDA only: install patsynth[nf4]
    learning_rate: 2.0e-4
    batch_size: 16  # rows per step: the study's 4, accumulated 4 times
    epochs: 3
  llama3_2_1b_high_capacity:  # the study's appendix E
    kind: instruction
    model: meta-llama/Llama-3.2-1B-Instruct
    max_tokens: 2048
    label_names: false
    use_extra: true  # the study's were DWPI fields
    lora_rank: 64
    lora_alpha: 16
    lora_dropout: 0.05
    quantization: null
    learning_rate: 2.0e-4
    batch_size: 1
    epochs: 5

# Embedders for search, and how each is tuned; see docs/retrieval.md.
embedders:
  minilm:  # small enough for a laptop
    model: sentence-transformers/all-MiniLM-L6-v2
    tune_on: real  # or synthetic, blended: the pairs of the one in models/embedders
    pairs: 320
    epochs: 1
    batch_size: 16  # the other pairs of a batch are a pair's negatives
    texts_at_once: 8  # lower saves memory, and leaves the step the same
    learning_rate: 1.0e-4
    scale: 5  # times the cosines in the loss; few patents need a low one
    max_tokens: 64  # while tuning; afterwards the model reads as much as before
    dropout: false

  # The study's, for a GPU. It gives no batch size, scale or length.
  patentsberta:
    model: AI-Growth-Lab/PatentSBERTa
    pairs: 100000
    epochs: 3
    batch_size: 128
    texts_at_once: 32
    learning_rate: 2.0e-5
    scale: 20
    max_tokens: 512
    dropout: true
  qwen3_embedding:
    model: Qwen/Qwen3-Embedding-0.6B
    pairs: 100000
    epochs: 3
    batch_size: 128
    texts_at_once: 16
    learning_rate: 2.0e-5
    scale: 20
    max_tokens: 512
    dropout: true

# The paper-to-patent benchmark; see docs/pap2pat.md. `patsynth draft` needs none of this.
pap2pat:
  splits: []  # such as [val]; an empty list is off
  build: []  # folders in data/pap2pat/sources to make datasets from
  dataset: data/pap2pat/public
  pairs: null  # only so many of each split
  # Also: unrelated_patent, nearest_patent, outline, copgen, no_paper, abstract_only, no_outline,
  # oracle, with_claim, fine_tuned.
  systems: [true_patent, paper, single_call, calibrated]
  outline: long  # or medium, short
  words: null  # null follows the number of bullets
  writer:  # takes the engine settings of a generator
    engine: transformers
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    context_tokens: 8192
    largest_chunk_words: 400
  scoring: {model: google/flan-t5-large, sentences: 20, windows: 5, window_tokens: 512}
  tuning: {pairs: null, lora_rank: 128, batch_size: 32, epochs: 3}
