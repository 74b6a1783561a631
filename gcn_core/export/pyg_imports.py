"""The import statements of exported code, worked out from the names that it uses."""

import ast
import builtins
from collections import defaultdict

#: The blocks of imports, of the standard library and of other packages. Each has a statement for a name.
_STANDARD_LIBRARY = {"copy": "import copy", "Path": "from pathlib import Path"}
_PACKAGES = {"np": "import numpy as np", "torch": "import torch", "F": "import torch.nn.functional as F"}
_MODULES = {
    "torch.nn": {"Linear", "ReLU", "Sequential"},
    "torch_geometric.data": {"Data"},
    "torch_geometric.nn.conv.gcn_conv": {"gcn_norm"},
    "torch_geometric.utils": {"add_remaining_self_loops", "dropout_edge", "scatter"},
}
_MODULE_OF_LAYERS = "torch_geometric.nn"


def imports_for(code: str) -> str:
    """Return the imports of exactly the names that the code uses and does not define.

    >>> print(imports_for("conv = GCNConv(np.pi, len(Path().name))"))
    from pathlib import Path
    <BLANKLINE>
    import numpy as np
    from torch_geometric.nn import GCNConv
    """
    names = _undefined_names(ast.parse(code))
    standard = [statement for name, statement in _STANDARD_LIBRARY.items() if name in names]
    others = [statement for name, statement in _PACKAGES.items() if name in names]
    names_by_module = defaultdict(list)
    for name in sorted(names - _STANDARD_LIBRARY.keys() - _PACKAGES.keys()):
        module = next((module for module, held in _MODULES.items() if name in held), _MODULE_OF_LAYERS)
        names_by_module[module].append(name)
    for module, imported in sorted(names_by_module.items()):
        others.append(f"from {module} import {', '.join(imported)}")
    return "\n\n".join("\n".join(block) for block in (standard, others) if block)


def _undefined_names(tree: ast.AST) -> set[str]:
    used = set()
    defined = {"__file__", *dir(builtins)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            used.add(node.id)
        elif isinstance(node, ast.Name):
            defined.add(node.id)
        elif isinstance(node, ast.arg):
            defined.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.alias):
            defined.add(node.asname or node.name)
    return used - defined
