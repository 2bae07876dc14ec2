import sys

from tokviz.cli.main import main

sys.exit(main())
