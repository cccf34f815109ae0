"""Data modules. Each gives batches of clouds from two unpaired domains."""

from stylenet3d.datamodules.builtin import BuiltinChairsDataModule
from stylenet3d.datamodules.folders import FolderPairDataModule
from stylenet3d.datamodules.pair import PairDataModule, data_of
from stylenet3d.datamodules.shapenet import ShapeNetPairDataModule

__all__ = ["BuiltinChairsDataModule", "FolderPairDataModule", "PairDataModule", "ShapeNetPairDataModule", "data_of"]
