# An example task in lm-evaluation-harness's format: fifteen facts with short answers.
# Copy both files, change them, and run: swapgate bench my-task.yaml --model NAME
task: custom_qa
dataset_path: json
dataset_kwargs:
  data_files:
    test: custom_qa.jsonl
test_split: test
output_type: generate_until
description: "Answer each question as briefly as possible.\n\n"
doc_to_text: "Question: {{question}}\nAnswer:"
doc_to_target: answers
generation_kwargs:
  until: ["\n"]
  max_gen_toks: 16
  do_sample: false
filter_list:
  - name: trimmed
    filter:
      - function: remove_whitespace
      - function: take_first
metric_list:
  - metric: exact_match
    aggregation: mean
    higher_is_better: true
    ignore_case: true
    ignore_punctuation: true
    regexes_to_ignore: ["(?i)^(the|an?) "]
