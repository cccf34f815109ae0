"""The slim and heavy benchmark: write its bodies, or score a model on them. It needs `pip install '.[bodies]'`.

usage: python benchmarks/bodies.py DIR          writes DIR/{train,validation,test}/{slim,heavy}
       python benchmarks/bodies.py DIR RUN      prints the mean vertex error, as a share of doing nothing

No two training bodies share a pose. Test files of one name have the same pose in both builds. The bodies come from
Anny (NAVER LABS Europe), which is built on MakeHuman's CC0 assets.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import stylenet3d

# Anny's phenotypes. At its default muscle, full weight is only 6 mm from slim.
BUILDS = {"slim": {"weight": 0.0}, "heavy": {"weight": 1.0, "muscle": 0.0}}
COUNTS = {"train": 800, "validation": 10, "test": 50}
# The most by which a joint turns about each axis, in degrees.
JOINTS = {"upperarm01": 35, "lowerarm01": 35, "wrist": 20, "upperleg01": 25, "lowerleg01": 25, "foot": 12}
JOINTS |= {"spine04": 8, "spine02": 8, "neck01": 12, "head": 15}


def write(folder: Path) -> None:
    import anny
    import torch

    model = anny.Anny().to(dtype=torch.float32)
    limits = np.array([JOINTS.get(bone.partition(".")[0], 0) for bone in model.bone_labels])[:, None]
    for stream, (part, count) in enumerate(COUNTS.items()):
        for index, (build, phenotype) in enumerate(BUILDS.items()):
            random = np.random.default_rng([stream, index if part == "train" else 0])
            for number in range(count):
                pose = np.tile(np.eye(4, dtype=np.float32), (1, len(limits), 1, 1))
                turns = limits * random.uniform(-1, 1, (len(limits), 3))
                pose[0, :, :3, :3] = Rotation.from_rotvec(turns, degrees=True).as_matrix()
                body = model(pose_parameters=torch.from_numpy(pose), phenotype_kwargs=phenotype)
                y_up = body["vertices"][0].numpy()[:, [0, 2, 1]] * [1, 1, -1]
                stylenet3d.Shape(y_up, model.faces.numpy()).save(folder / part / build / f"{number:03}.ply")


def score(folder: Path, run: Path) -> None:
    model = stylenet3d.load(run)
    for source, target in ("slim", "heavy"), ("heavy", "slim"):
        errors = []
        for path in sorted((folder / "test" / source).iterdir()):
            body, twin = stylenet3d.read_shape(path), stylenet3d.read_shape(folder / "test" / target / path.name)
            errors.append(
                [
                    np.linalg.norm(x.vertices - twin.vertices, axis=1).mean()
                    for x in (model.transfer(body, target), body)
                ]
            )
        error, unchanged = np.mean(errors, axis=0)
        print(f"{source} to {target}: {error / unchanged:.3f} ({1000 * error:.2f} of {1000 * unchanged:.2f} mm)")


if __name__ == "__main__":
    folder, *run = map(Path, sys.argv[1:])
    score(folder, run[0]) if run else write(folder)
