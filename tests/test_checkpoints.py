"""Checkpoints of every format version keep opening, and keep their outputs. Never regenerate these files."""

from pathlib import Path

import numpy as np
import pytest

import stylenet3d
from stylenet3d.checkpoints import FORMAT_VERSION

FOLDER = Path(__file__).with_name("checkpoints")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("decoder", ["lean", "atlasnet", "meshflow"])
def test_a_stored_checkpoint_gives_its_recorded_output(version, decoder):
    recorded, model = np.load(FOLDER / f"v{version}.npz"), stylenet3d.load(FOLDER / f"v{version}_{decoder}.ckpt")
    result = model.transfer(recorded["content"], to="armchair", style=recorded["style"])
    np.testing.assert_allclose(result.vertices, recorded[decoder], atol=1e-4)
