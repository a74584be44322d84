"""Makes lark-oapi's modules importable one by one. Whatever imports one of them imports this first.

The package's `__init__` only re-exports, but from every Feishu product, which takes seconds and over 100 MB. So the
package is registered without running it.
"""

import sys
from importlib.util import find_spec, module_from_spec

if "lark_oapi" not in sys.modules and (spec := find_spec("lark_oapi")):
    sys.modules["lark_oapi"] = module_from_spec(spec)
