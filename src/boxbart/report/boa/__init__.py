"""The BOA paper's part of the report, and ours beyond it."""

from boxbart.report.items import Section, modules_in

PAPER = Section(
    target="boa",
    title="BOA 2011: model accuracy",
    introduction=(
        "Lima, Lobo, Pelikan and Goldberg (Soft Computing 15:1351-1371) ask how well the Bayesian network that "
        "BOA learns reflects a problem's structure. They find that the score takes the copies made by tournament "
        "selection for evidence, and that multiplying the complexity penalty by the tournament size s cures the "
        "overfitting. Model structural accuracy (MSA) is the share of learned edges whose ends share a "
        "subfunction. Figure 1 is pseudocode."
    ),
    modules=modules_in(
        __name__,
        "theory",
        "schematics",
        "learning",
        "accuracy",
        "onemax",
        "hierarchy",
        "claims",
        "scores",
        "diagnosis",
    ),
    assumptions=(
        "The published values were read from the journal's figures. Those of Figure 11's c = √s and Figure 13's "
        "l = 60 were withheld while the optimizer was written, so no choice could follow them.",
        "A run stops at its first optimum, and fails on convergence or after l generations. The paper does not say.",
        "Evaluations are n × (generations + 1).",
        "A run's MSA is its correct edges summed over generations, divided by all its edges summed likewise.",
        "The choices above were kept because earlier trial implementations matched the paper with them, so "
        "agreement with the paper is not independent evidence for them.",
        "Leaf probabilities are maximum-likelihood estimates.",
        "A bisection doubles the population, then halves the interval until it is under 10% of its lower end, and "
        "returns the upper end. One that reaches its cap is recorded and drawn as censored.",
        "Restricted tournament replacement has a window of min(l, n/20).",
        "Figures 16 and 17 use K2, which the paper does not state, and Figure 17's tournament sizes are ours.",
        "Our intervals are 95% t-intervals over bisections. The paper does not say what its error bars mean.",
        "The figures are vector graphics, and can be read to about 0.002 in MSA, and about 1% "
        "of the axis in evaluations.",
    ),
)

EXTENSIONS = Section(
    target="boa_extensions",
    title="Beyond the BOA paper",
    introduction=(
        "Why does a penalty linear in s work, what does MSA miss, does the result hold on other problems, and does "
        "accuracy save evaluations? "
        "The design effect D = Σw²/Σw of a mating pool, over its members' copy counts w, says how many times over "
        "the score counts each observation. It can be measured for any selection scheme and used as the penalty."
    ),
    modules=modules_in(__name__, "design_effect", "generalisation", "payoff"),
    kind="extension",
)

COMPARISON = Section(
    target="boa_comparison",
    title="boa.optimize beside other optimizers",
    introduction=(
        "How many evaluations does boa.optimize need with its defaults, beside gomea, Goldman's P3, a restarted hill "
        "climber and an annealer? All see the same instances as black boxes. Its defaults were chosen on other "
        "instances of the tuning problems. The unseen problems were set aside beforehand, and it first met them here, "
        "though their definitions were known when it was written."
    ),
    modules=modules_in(__name__, "comparison"),
    kind="extension",
    assumptions=(
        "Every instance has its bits shuffled and a random half of them inverted. No optimizer is told the optimum.",
        "A run ends at its first optimal string or at the cap. A batch is counted string by string.",
        "A string that was evaluated before is free, up to ten calls for each evaluation of the cap.",
        "P3 runs in Goldman's program, on the six families that it has built in. That program cannot tell a repeated "
        "string from a new one, so P3 alone pays for its repeats.",
    ),
)

USER = Section(
    target="my_problems",
    title="Your problems",
    introduction=(
        "boa.optimize with its defaults, and plain BOA with a growing population under each penalty, beside a "
        "restarted hill climber, an annealer and, where it is installed, gomea. All have the same budget and stop "
        "rule. Without a model BOA samples each bit independently: where that does as well, the problem needs no "
        "linkage learning."
    ),
    modules=modules_in(__name__, "user_problems"),
    kind="user",
)

SECTIONS = (PAPER, EXTENSIONS, COMPARISON, USER)
