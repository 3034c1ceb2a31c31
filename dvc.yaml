# The pipeline. What runs, and how, is set in params.yaml.
# Outputs hold real patent text or figures drawn from it, so none is pushed.
stages:
  code:
    desc: Check params.yaml, take a snapshot of the decisions, and digest the installed code.
    cmd: patsynth stage code
    always_changed: true
    outs:
      - data/code: {push: false}
      - data/snapshot.jsonl: {push: false}
      - data/retry: {push: false}

  read:
    desc: Read the files in data/input and the decisions, or the demo corpus.
    cmd: patsynth stage read
    deps:
      - data/code/core
      - data/code/readers
      - data/code/wiring
      - data/input
      - data/decisions/log.jsonl
      - data/snapshot.jsonl
    params: [data]
    outs:
      - data/read: {push: false}

  split:
    desc: Divide the labelled patents. The test labels go to a file that only the verdict reads.
    cmd: patsynth stage split
    deps: [data/code/core, data/code/wiring, data/read]
    params: [split, grid.ratios]
    outs:
      - data/split: {push: false}
      - data/answers.json: {push: false}

  llm:
    desc: Have the LLM write descriptions and queries, label unlabelled patents, and answer for held-out ones.
    cmd: patsynth stage llm
    deps: [data/retry, data/code, data/input, data/read, data/split, prompts]
    params: [llm, grid.generators, generators, data, split.near_copy]
    outs:
      - data/llm: {push: false}

  generate:
    foreach: ${grid.generators}
    do:
      desc: Write synthetic patents, or take a supplied corpus, and filter them.
      cmd: patsynth stage generate ${item}
      deps:
        - data/code/core
        - data/code/readers
        - data/code/gen
        - data/code/experiment
        - data/code/wiring
        - data/input
        - data/split
        - data/llm/descriptions.json
        - prompts
      params:
        - data.read
        - filters
        - generators.${item}
      outs:
        - data/raw/${item}.jsonl: {push: false}
        - data/corpora/${item}.jsonl: {push: false}
        - results/filters/${item}.json: {push: false}

  embedder:
    foreach: ${grid.tuned_embedders}
    do:
      desc: Tune an embedder on pairs of training patents that share a label.
      cmd: patsynth stage embedder ${item}
      deps: [data/code, data/split, data/corpora]
      params:
        - grid
        - classifiers
        - embedders.${item}
      outs:
        - models/embedders/${item}: {push: false}

  train:
    foreach: ${grid.classifiers}
    do:
      desc: Train every arm, and choose its settings on validation data.
      cmd: patsynth stage train ${item}
      deps: [data/code, data/split, data/llm, data/corpora, models/embedders]
      params:
        - grid.generators
        - grid.ratios
        - grid.seeds
        - grid.metric
        - llm
        - screening
        - generators
        - augmenters
        - classifiers.${item}
      outs:
        - results/cells/${item}: {push: false}

  model:
    desc: Fit the arm that validation chose on all of your labelled patents.
    cmd: patsynth stage model
    deps:
      - data/code
      - data/read/documents.jsonl
      - data/split
      - data/llm
      - data/corpora
      - results/cells
      - models/embedders
    params: [grid, llm, screening, generators, augmenters, classifiers]
    outs:
      # It persists, so that the last model stays until the new one is whole.
      - models/best: {push: false, persist: true}

  study:
    foreach: ${studies}
    do:
      desc: Run one of the studies that are switched on.
      cmd: patsynth stage study ${item}
      deps:
        - data/code
        - data/input
        - data/read
        - data/split
        - data/answers.json
        - data/llm
        - data/raw
        - data/corpora
        - results/cells
        - models/embedders
        - prompts
      params:
        - grid
        - llm
        - screening
        - data
        - split
        - filters
        - generators
        - augmenters
        - classifiers
        - embedders
        - study_settings.${item}
      outs:
        - results/studies/${item}.csv: {push: false}
        - results/studies/${item}: {push: false}

  verdict:
    desc: Compare the arms on test, and write the report.
    cmd: patsynth stage verdict
    deps:
      - data/code
      - data/read
      - data/split
      - data/answers.json
      - data/llm
      - data/corpora
      - results/filters
      - results/cells
      - results/studies
      - models/best
    params: [grid, llm, screening, studies, generators, classifiers]
    outs:
      - results/verdict.json: {push: false}
      - results/predictions.npz: {push: false}
      - results/analysis: {push: false}
      - results/plots: {push: false}
      - report: {push: false}
    metrics:
      - metrics.json: {cache: false}

  pap2pat_build:
    foreach: ${pap2pat.build}
    do:
      desc: Match patents to papers, parse both and write outlines.
      cmd: patsynth stage pap2pat_build ${item}
      deps:
        - data/code
        - data/pap2pat/sources/${item}
      params: [pap2pat.writer]
      outs:
        - data/pap2pat/built/${item}: {push: false}

  pap2pat:
    foreach: ${pap2pat.splits}
    do:
      desc: Draft descriptions with each system, and score them against the true patents.
      cmd: patsynth stage pap2pat ${item}
      deps:
        - data/code
        - ${pap2pat.dataset}
      params: [pap2pat]
      outs:
        - results/pap2pat/${item}: {push: false}

# `patsynth release` fills and tags these. They are all that `dvc push` uploads.
artifacts:
  corpus:
    path: release/corpus
    type: dataset
    desc: Synthetic patents, for training classifiers only.
  model:
    path: release/model
    type: model
    desc: The classifier that won on validation.

plots:
  - results/plots/arms.json:
      template: intervals
      title: Each arm on test, with its 95% interval
      x: micro_f1
      y: arm
      x_label: Micro F1
  - results/plots/gains.json:
      template: intervals
      title: Gains on test, with 95% intervals
      x: gain
      y: variant
      x_label: Gain
  - results/plots/curves.json:
      template: curves
      title: The studies' curves, with 95% intervals
      x: share
      y: gain
      x_label: Share
      y_label: Gain over a share of 0
  - results/plots/labels.json:
      template: scatter
      title: The shipped model's F1 on each label
      x: training_patents
      y: f1
