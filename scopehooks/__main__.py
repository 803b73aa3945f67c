import sys

from scopehooks.install import cold_start, worker_control
lazy from scopehooks.cli import main


def run() -> None:
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    worker_control.hand_over(sys.argv[1:])
    if sys.argv[1:2] and sys.argv[1] in worker_control.WARM_COMMANDS:
        cold_start.load_on_demand()
        worker_control.start_for_next_time()
    main.run()


if __name__ == "__main__":
    run()
