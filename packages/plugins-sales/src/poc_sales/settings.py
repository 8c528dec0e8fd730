"""Every environment variable that the sales package reads."""

from pydantic import Field

from poc.settings import EnvSettings


class SalesSettings(EnvSettings):
    """A field's variable is `POC_` and its name in capitals, unless it has an alias."""

    hard_customer: bool | None = None
    reference: bool | None = Field(None, alias="POC_SIM_V2_REFERENCE")
    planner_gates: bool = True
    planner_gates_as_typed: str = Field("on", alias="POC_PLANNER_GATES")  # results store the spelling
    mined: str = ""
    data_root: str = ""
    use_mysql: bool = False
    my_cnf: str = ""
    lightrag_url: str = Field("", alias="LIGHTRAG_API_URL")
    lightrag_key: str = Field("", alias="LIGHTRAG_API_KEY", repr=False)

    def simulator_options(self) -> dict[str, bool]:
        """The simulator options whose variables are set."""
        return self.model_dump(include={"hard_customer", "reference"}, exclude_none=True)
