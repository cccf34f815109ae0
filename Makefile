PYTHON ?= python3
# The release that the tests run on. Install another build into .venv to use that instead.
TORCH ?= torch==2.13.0
BIN := .venv/bin
OPEN3D_LIBRARIES := libusb-1.0-0 libegl1 libgl1 libx11-6 libudev1 libidn2-0
APT_INSTALL := apt-get update -q && apt-get install -qy --no-install-recommends $(OPEN3D_LIBRARIES)
TYPED_TREE := .mypy_cache/tree
BACKBONE_RUN ?= lightning_logs/backbone

.PHONY: demo test lint setup backbone

demo: setup
	@set -e; n=0; while [ -e demo/$$n ]; do n=$$((n + 1)); done; out=demo/$$n; \
	$(BIN)/stylenet3d fit --config quickstart.yaml --trainer.default_root_dir $$out/run; \
	$(BIN)/stylenet3d chairs --out $$out/inputs; \
	$(BIN)/stylenet3d transfer --ckpt $$out/run --content $$out/inputs/straight --to armchair --out $$out/with_arms; \
	$(BIN)/stylenet3d transfer --ckpt $$out/run --content $$out/inputs/armchair --to straight --out $$out/without_arms; \
	echo "Picture: $$(ls $$out/run/pictures/*.png | tail -n 1)"

test: lint
	$(BIN)/pytest

# mypy does not follow pyproject's package-dir, so it reads a copy that is laid out as the wheel is.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TYPED_TREE) && mkdir -p $(TYPED_TREE)
	cp -Rp stylenet3d $(TYPED_TREE)/ && cp -Rp configs datamodules metrics $(TYPED_TREE)/stylenet3d/
	cd $(TYPED_TREE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir .. -p stylenet3d

setup: .venv/installed
	@$(BIN)/python -c 'import open3d' 2>/dev/null \
	|| { command -v apt-get >/dev/null && if [ "$$(id -u)" = 0 ]; then $(APT_INSTALL); else sudo -n sh -c '$(APT_INSTALL)'; fi; } \
	|| echo "Pictures and PCD files need Open3D's system libraries. Run: sudo apt-get install $(OPEN3D_LIBRARIES)"

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip show -q torch 2>/dev/null || $(BIN)/pip install -q '$(TORCH)'
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

# The shipped file is the run's last checkpoint without its optimisers.
backbone: setup
	test -e $(BACKBONE_RUN)/last.ckpt || $(BIN)/stylenet3d fit --config lpips_backbone.yaml --trainer.default_root_dir $(BACKBONE_RUN)
	$(BIN)/python -c 'import torch; c = torch.load("$(BACKBONE_RUN)/last.ckpt", "cpu"); \
	torch.save({key: c[key] for key in ("stylenet3d", "hyper_parameters", "state_dict")}, "metrics/backbone.ckpt")'
