import ast
from pathlib import Path

import edge

EDGE = Path(edge.__file__).parent
WORKSTATION_ONLY = {"torch", "train", "calib", "export", "onnx", "safetensors", "pycocotools"}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_edge_imports_nothing_of_the_workstation():
    imports = {(path, package) for path in EDGE.rglob("*.py") for package in imported_packages(path)}
    assert (EDGE / "imaging" / "picture.py", "cv2") in imports
    assert {(path, package) for path, package in imports if package in WORKSTATION_ONLY} == set()


def test_what_ships_in_models_stays_under_60_mb():
    assert sum(path.stat().st_size for path in (EDGE / "models").rglob("*")) < 60e6
