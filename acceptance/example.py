"""Where the example wiki is, and the suite that holds all of its pages."""

from acceptance.fitnesse import ROOT

EXAMPLES = ROOT / "examples"
SUITE = "TeaShop"
