"""The import statements of exported code, worked out from the names that it uses."""

import ast
import builtins
import sys
from collections import defaultdict

#: The modules that are imported whole, by the name that they get.
_WHOLE_MODULES = {"copy": "copy", "np": "numpy", "torch": "torch", "F": "torch.nn.functional"}
#: The names that are imported from a module.
_MODULES = {
    "pathlib": {"Path"},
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
    statements = {}
    for name, module in _WHOLE_MODULES.items():
        if name in names:
            statements[module] = f"import {module}" if name == module else f"import {module} as {name}"
    names_by_module = defaultdict(list)
    for name in sorted(names - _WHOLE_MODULES.keys()):
        module = next((module for module, held in _MODULES.items() if name in held), _MODULE_OF_LAYERS)
        names_by_module[module].append(name)
    for module, imported in sorted(names_by_module.items()):
        statements[module] = f"from {module} import {', '.join(imported)}"

    standard = [line for module, line in statements.items() if module in sys.stdlib_module_names]
    others = [line for line in statements.values() if line not in standard]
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
