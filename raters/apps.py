from django.apps import AppConfig

from jobs.kinds import register


class RatersConfig(AppConfig):
    name = "raters"

    def ready(self) -> None:
        register("export_preferences", "raters.exchange.exporting.run_export", title="Export")
        register("simulate_raters", "raters.simulation.run_simulation", title="Simulated rating")
        register(
            "import_judgments", "raters.exchange.importing.run_import", title="Judgment import"
        )
