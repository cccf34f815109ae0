"""Flags that shrink CPT, LOGAN and UNIST to a few quick steps."""

_CLOUDS = {"code_size": 16, "centres": [16, 8, 4, 2], "encoder_widths": [8] * 4, "neighbours": 4, "encoder_points": 32}
SIZES = {
    "cpt": _CLOUDS | {"degrees": [4, 16], "generator_widths": [8], "translator_width": 8, "critic_width": 16},
    "logan": _CLOUDS | {"decoder_widths": [8], "output_points": 64, "gan_width": 8, "code_batch_size": 4},
    "unist": {"code_size": 4, "encoder_widths": [4, 4], "patch": 16, "decoder_widths": [8], "queries": 32}
    | {"mesh_resolutions": [8, 16], "translator_width": 4, "critic_widths": [4], "code_batch_size": 4},
}


def tiny(method):
    """Two epochs of two steps."""
    flags = [f"--model.{name}={value}" for name, value in SIZES[method].items()]
    flags += ["--data.batch_size=4", "--data.points=64", "--data.batches_per_epoch=2", "--trainer.max_epochs=2"]
    return [*flags, "--trainer.accelerator=cpu", "--trainer.enable_progress_bar=false", "--scored_shapes=0"]


def on_folders(method, chairs, preset="folders"):
    """The arguments of a run whose first epoch trains the autoencoder alone."""
    configs = [f"--config={preset}_{method}.yaml", *["--config=my_data.yaml"] * (preset != "folders")]
    data = [f"--data.a={chairs / 'armchair'}", f"--data.b={chairs / 'straight'}"]
    return ["fit", *configs, *data, *tiny(method), "--model.autoencoder_share=0.5"]
