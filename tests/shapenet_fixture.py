"""A small ShapeNet, with generated stand-ins for its models."""

import json

from stylenet3d.synthetic import chair

POINT_CLOUDS = "ShapeNetV1PointCloud/{}/{}.points.ply.npy"
NAMES = {
    "03001627": "chair",
    "02738535": "armchair",
    "04331277": "straight chair,side chair",
    "02691156": "airplane,aeroplane,plane",
    "03595860": "jet,jet plane",
    "03335030": "fighter,fighter aircraft",
    "04379243": "table",
    "04256520": "sofa,couch,lounge",
    "02933112": "cabinet",
}
SUBCATEGORIES = {"03001627": ("02738535", "04331277"), "02691156": ("03595860", "03335030")}
SUBCATEGORIES |= {synset: (synset, synset) for synset in ("04379243", "04256520", "02933112")}


def write_shapenet(root, layout=POINT_CLOUDS):
    """Each category lists m0 to m10, its subcategories taking turns. The file of m0 is missing."""
    rows = ["id,synsetId,subSynsetId,modelId,split"]
    for synset, subsynsets in SUBCATEGORIES.items():
        for number in range(11):
            rows.append(f"{len(rows)},{synset},{subsynsets[number % 2]},m{number},train")
            if number:
                chair(number, number % 2 == 0, synset).save(root / layout.format(synset, f"m{number}"))
    (root / "all.csv").write_text("\n".join(rows))
    (root / "taxonomy.json").write_text(json.dumps([{"synsetId": k, "name": v} for k, v in NAMES.items()]))
    return root
