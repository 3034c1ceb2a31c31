"""patsynth doctor"""

import click

from patsynth.commands.options import here


@click.command()
@click.option("--url", metavar="URL", help="Also try this OpenAI-compatible server.")
@click.option("--llm", "--model", "model", metavar="NAME", help="The model that the server knows.")
def doctor(url: str | None, model: str | None) -> None:
    """Try every engine and classifier that this machine can run."""
    from pydantic import ValidationError

    from patsynth_core.engine_settings import EngineSettings
    from patsynth_experiment.doctor import examine

    servers: dict[str, EngineSettings] = {}
    if bool(url) != bool(model):
        raise click.UsageError("Give --url and --model together.")
    if url and model:
        try:
            servers[model] = EngineSettings(engine="server", url=url, model=model)
        except ValidationError as error:
            fault = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise click.BadParameter(fault, param_hint="--url") from None
    elif here().exists:
        servers = {name: each for name, each in here().params.models.items() if each.url}
    states = set()
    for finding in examine(servers):
        states.add(finding.state)
        click.echo(f"{finding.part:29} {finding.state:12}{' '.join(finding.detail.split())}")
    if "broken" in states:
        raise SystemExit(1)
