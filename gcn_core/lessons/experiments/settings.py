"""The Experiments page's settings."""

from pydantic import Field

from gcn_core.lessons.common.settings import CommonSettings


class ExperimentsSettings(CommonSettings):
    """How the chosen experiment is run."""

    #: None stands for the experiment's own number of seeds.
    seeds: int | None = Field(None, ge=1, le=100)
