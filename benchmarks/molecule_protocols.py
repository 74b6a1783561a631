"""How much of the distance to the published MUTAG figures comes from how the step is chosen.

The same runs are read in three ways, on each round's validation fold. No result of the product uses these.
"""

from dataclasses import replace

import numpy as np

from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.fast.trainer import train_seeds
from gcn_core.learning.setup import TASK_RECIPES
from gcn_core.learning.tasks.molecules import FOLDS, Molecules

#: As many steps to choose from as the code of Xu et al. has epochs.
STEPS, SEEDS = 350, range(5)


def main() -> None:
    recipe = TASK_RECIPES["molecules"]
    print(f"| Model | Step {recipe.steps} | Step {STEPS} | The step that is best on the scored folds |")
    print("|---|---|---|---|")
    for model in ("gcn", "gin"):
        setup = replace(recipe, model=model, steps=STEPS)
        folds = [
            [run.history["validation_accuracy"] for runs in train_seeds(task, setup, SEEDS) for run in runs]
            for task in (Molecules.from_collection(mutag(), fold) for fold in range(FOLDS))
        ]
        curves = 100 * np.mean(folds, axis=0)
        read = curves[:, recipe.steps], curves[:, -1], curves.max(axis=1)
        print(f"| {setup.architecture.title} |", " | ".join(f"{each.mean():.1f}" for each in read), "|")


if __name__ == "__main__":
    main()
