import sys

from scopehooks.worker import control


def run() -> None:
    control.hand_over(sys.argv[1:])
    if sys.argv[1:2] and sys.argv[1] in control.WARM_COMMANDS:
        control.start_for_next_time()
    from scopehooks.cli import main  # only now, since it costs more than a warm call

    main.run()


if __name__ == "__main__":
    run()
