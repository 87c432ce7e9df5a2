import re
import subprocess

PREAMBLE = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{array,booktabs,longtable}"


def overfull_boxes(tables, folder):
    """What the log says of text that is wider than its column or the line, in a default article."""
    source = "\n".join([PREAMBLE, r"\begin{document}", *tables, r"\end{document}"])
    (folder / "all.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return re.findall(r"Overfull \\hbox.*\n.*", (folder / "all.log").read_text(errors="replace"))
