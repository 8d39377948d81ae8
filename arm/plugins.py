"""Makes a checkout's top-level `plugins` folder importable as `arm.plugins`.

An installed copy has that folder inside the package, where it takes precedence over this file.
"""

import os

__path__ = [os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "plugins")]
