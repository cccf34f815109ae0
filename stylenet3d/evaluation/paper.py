"""The tables of the 3DSNet paper (Segu, Grinvald, Siegwart and Tombari), to set beside ours."""

from stylenet3d.evaluation.report import Report, cell, markdown_table

# variant: (its row's name, its overlay)
VARIANTS = {
    "adanorm": ("AdaNorm", "adanorm.yaml"),
    "no_cycle": ("no cycle", "no_cycle.yaml"),
    "full": ("3DSNet", None),
    "multimodal": ("3DSNet-M", "multimodal.yaml"),
}
NOISE = {"atlasnet": 0.1, "meshflow": 1.0}

# As printed. The paper adds STS and Chamfer over the two directions, where we take their mean.
_PUBLISHED = {
    "chairs_atlasnet": {
        "AdaNorm": {"sts": "12.14 (3.91, -8.23)", "reconstruction": "7.38"},
        "no cycle": {"sts": "13.72 (2.61, -11.11)", "reconstruction": "7.57"},
        "3DSNet": {"sts": "14.41 (3.45, -10.96)", "reconstruction": "7.63", "diversity": "0.347"},
        "3DSNet-M": {"diversity": "0.630"},
    },
    "chairs_meshflow": {
        "AdaNorm": {"sts": "8.41 (3.55, -4.86)"},
        "3DSNet": {"sts": "26.85 (6.19, -20.66)", "diversity": "6.010"},
        "3DSNet-M": {"diversity": "14.251"},
    },
    "planes_atlasnet": {
        "AdaNorm": {"sts": "14.18 (2.32, -11.86)"},
        "no cycle": {"sts": "12.00 (3.35, -8.66)"},
        "3DSNet": {"sts": "15.97 (3.37, -12.60)"},
    },
    "animals_atlasnet": {
        "AdaNorm": {"sts": "0.62 (-0.06, -0.68)"},
        "no cycle": {"sts": "2.47 (1.24, -1.23)"},
        "3DSNet": {"sts": "3.74 (2.11, -1.63)"},
    },
}
_HEADINGS = ("model", "STS (ds, dt)", "paper", "recon", "paper", "diversity", "paper", "arrived", "kept", "score")


def paper_table(preset: str, report: Report) -> str:
    """The paper's three metrics, each beside its published value, and then the scores that keep them honest."""
    rows = []
    for name, directions in report.rows.items():
        ours, theirs = directions["mean"], _PUBLISHED.get(preset, {}).get(name, {})
        sts = f"{cell(ours, 'sts')} ({cell(ours, 'delta_source')}, {cell(ours, 'delta_target')})"
        rows.append(
            [
                name,
                *(sts, theirs.get("sts", "")),
                *(cell(ours, "reconstruction"), theirs.get("reconstruction", "")),
                *(cell(ours, "diversity") or cell(ours, "noise_diversity"), theirs.get("diversity", "")),
                *(cell(ours, key) for key in _HEADINGS[-3:]),
            ]
        )
    note = "Only orderings compare with the paper, whose backbone and conventions differ."
    return f"{markdown_table(_HEADINGS, rows)}\n\n{report.caption}\n{note}"
