"""How much of the distance to the published MUTAG figures comes from how the step is chosen.

The same runs are read in three ways, on each round's validation fold. No result of the product uses these.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from benchmarks.measuring import print_row
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Array
from gcn_core.learning.fast.trainer import train_seeds
from gcn_core.learning.setup import TASK_RECIPES, Setup
from gcn_core.learning.tasks.molecules import FOLDS, Molecules

#: There are as many steps to choose from as the code of Xu et al. has epochs.
STEPS = 350
SEEDS = range(5)


def validation_curves(setup: Setup) -> Array:
    """Return the validation accuracy in per cent, averaged over the folds, of shape (seeds, steps + 1)."""
    by_fold = []
    for fold in range(FOLDS):
        task = Molecules.from_collection(mutag(), fold)
        runs = chain.from_iterable(train_seeds(task, setup, SEEDS))
        by_fold.append([run.history["validation_accuracy"] for run in runs])
    return 100 * np.mean(by_fold, axis=0)


def main() -> None:
    """Print each model's accuracy under the three ways to choose the step."""
    recipe = TASK_RECIPES["molecules"]
    print(f"| Model | Step {recipe.steps} | Step {STEPS} | The step that is best on the scored folds |")
    print("|---|---|---|---|")
    for model in ("gcn", "gin"):
        setup = replace(recipe, model=model, steps=STEPS)
        curves = validation_curves(setup)
        readings = [curves[:, recipe.steps], curves[:, -1], curves.max(axis=1)]
        print_row([setup.architecture.title, *(f"{by_seed.mean():.1f}" for by_seed in readings)])


if __name__ == "__main__":
    main()
