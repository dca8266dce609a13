"""A document's kernel runs this first, as its PYTHONSTARTUP. It may be another environment's."""

if __import__("importlib.util").util.find_spec("analysis"):
    __import__("analysis.runtime.kernel").runtime.kernel.prepare()
