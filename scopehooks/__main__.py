from scopehooks.cli.main import run

run()
