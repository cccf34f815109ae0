# A W&B sweep, not a preset: `wandb sweep configs/sweep.yaml`. Change the command to sweep on your own data.
project: stylenet3d
program: stylenet3d
method: bayes
metric:
  name: val/score
  goal: maximize
parameters:
  model.adversarial_weight:
    distribution: log_uniform_values
    min: 0.002
    max: 0.03
  model.least_change_weight:
    distribution: log_uniform_values
    min: 0.005
    max: 0.05
  model.parts:
    values: [24, 40, 64]
command:
  - ${env}
  - ${interpreter}
  - -m
  - ${program}
  - fit
  - --config=quickstart.yaml
  - --config=wandb.yaml
  - ${args}
