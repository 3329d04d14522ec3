# JoeyNMT's recurrent model, as near to the course's `quick` attention model as its options go.
# joey.py fills in the folders. The files hold the course's ids, so the vocabularies are the same.
name: peer
model_dir: filled in
use_cuda: false
random_seed: 0
data:
  dataset_type: plain
  src: {lang: source, level: word, max_length: 29, voc_min_freq: 1}
  trg: {lang: target, level: word, max_length: 29, voc_min_freq: 1}
training:
  optimizer: adam
  adam_betas: [0.9, 0.98]
  learning_rate: 0.016  # at the top of the warm-up; docs/speed.md lists the rates tried
  scheduling: warmupinversesquareroot
  learning_rate_warmup: 100
  learning_rate_min: 0.0
  clip_grad_norm: 1.0
  label_smoothing: 0.1
  normalization: tokens
  batch_size: 96
  epochs: 100
  logging_freq: 100
  validation_freq: 100
testing:
  batch_size: 128
  beam_size: 5
  beam_alpha: 1.0
  max_output_length: 100
  generate_unk: false
model:
  embed_initializer: normal
  embed_init_weight: 0.1
  tied_softmax: true
  encoder:
    type: recurrent
    rnn_type: lstm
    embeddings: {embedding_dim: 256, dropout: 0.05}
    hidden_size: 128
    bidirectional: true
    num_layers: 1
  decoder:
    type: recurrent
    rnn_type: lstm
    embeddings: {embedding_dim: 256, dropout: 0.05}
    hidden_size: 256
    hidden_dropout: 0.05
    num_layers: 1
    attention: luong
    input_feeding: false
    init_hidden: bridge
