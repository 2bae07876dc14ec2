import subprocess
import sys

from tokviz.render.templates import fill_template


def test_a_command_that_makes_no_document_does_not_import_jinja():
    script = (
        "import runpy, sys, atexit;"
        "atexit.register(lambda: print('jinja2' in sys.modules));"
        "sys.argv = ['tokviz', 'encode', '-t', 'bytes', '-'];"
        "runpy.run_module('tokviz', run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=b"hi", capture_output=True, check=True
    )
    assert done.stdout.split()[-1] == b"False"


def test_embedded_data_keeps_its_order_and_cannot_end_its_script():
    script = {"title": "<i>", "corpus": "</script><!--"}
    page = fill_template("train/standalone", script=script, trial="", quiz=False, modules={})
    assert "<h1>How &lt;i&gt; learns" in page
    assert r'{"title":"\u003ci\u003e","corpus":"\u003c/script\u003e\u003c!--"}' in page
