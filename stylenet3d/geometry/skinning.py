"""Posing an articulated body model in the manner of SMPL and SMAL."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation


@dataclass(frozen=True)
class BodyModel:
    """A mesh of V vertices on a tree of J joints, each listed after its parent.

    Attributes:
        template: The mean body at rest (V, 3).
        shape_directions: Offsets (V, 3, S) for each shape coefficient.
        pose_directions: Corrections (V, 3, 9 * (J - 1)) for each entry of the joints' rotations less the identity.
        joint_regressor: Each joint as a weighted sum (J, V) of vertices.
        weights: How far each vertex follows each joint (V, J).
        parents: Each joint's parent (J,); the root's is ignored.
        faces: Triangles (F, 3).
    """

    template: np.ndarray
    shape_directions: np.ndarray
    pose_directions: np.ndarray
    joint_regressor: np.ndarray
    weights: np.ndarray
    parents: np.ndarray
    faces: np.ndarray

    def pose(self, shapes: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """Vertices (B, V, 3) of bodies with coefficients `shapes` (B, S) and axis-angle `poses` (B, J, 3)."""
        batch, joint_count = poses.shape[:2]
        shaped = self.template + np.tensordot(shapes, self.shape_directions, (1, 2))
        joints = self.joint_regressor @ shaped
        turns = Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(batch, joint_count, 3, 3)
        rest = shaped + np.tensordot((turns[:, 1:] - np.eye(3)).reshape(batch, -1), self.pose_directions, (1, 2))

        # Each joint turns about its resting place, and is then carried by its parent.
        motions = np.tile(np.eye(4), (batch, joint_count, 1, 1))
        motions[..., :3, :3], motions[..., :3, 3] = turns, joints - np.matvec(turns, joints)
        for joint in range(1, joint_count):
            motions[:, joint] = motions[:, self.parents[joint]] @ motions[:, joint]
        blended = (self.weights @ motions[:, :, :3].reshape(batch, joint_count, 12)).reshape(batch, -1, 3, 4)
        return np.matvec(blended[..., :3], rest) + blended[..., 3]
