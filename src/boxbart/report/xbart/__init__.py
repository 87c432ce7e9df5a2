"""The XBART papers' parts of the report, ours beyond them, and the user's tables."""

from boxbart.report.items import Section, modules_in

PAPER_2019 = Section(
    target="xbart",
    title="XBART 2019: accuracy and time",
    introduction=(
        "He, Yalov and Hahn (AISTATS, PMLR 89) replace BART's small random changes to a tree by regrowing it from "
        "its root, drawing each cut in proportion to its marginal likelihood. They compare the result with boosting, "
        "forests and a neural network on four simulated functions, with noise of κ times the spread of f. LightGBM "
        "and our two estimators at their defaults, XBARTRegressor() and BARTRegressor(), are our additions."
    ),
    modules=modules_in(__name__, "protocol", "accuracy_2019"),
    assumptions=(
        "The paper's text was not available. The protocol rests on a summary of it, the authors' code and Bean "
        "Machine's implementation, and there is no published value on file.",
        "The weight of not splitting includes the number of candidate cuts, which the 2019 text is reported to omit.",
        "After burn-in a node looks at √p variables, as in an early script of the authors.",
        "The predictors are standard normal, and the test set has n/4 fresh rows. The authors' script for a later "
        "table draws uniform ones, but nothing was found on this one.",
        "The competitors' settings are all assumed, XGBoost's grid included. Its rounds are chosen by early "
        "stopping within the folds, on a standardised y.",
        "The forest has 500 trees, a third of the variables at each node and at least 5 rows in a leaf.",
        "The network has two layers of 256 ReLU units and stops early. scikit-learn's stands in for Keras.",
        "Times are CPU seconds of our XBART and BART and of today's libraries, so their ratios are not the paper's.",
    ),
)

PAPER_2023 = Section(
    target="xbart",
    title="XBART 2023: harder data, and intervals",
    introduction=(
        "He and Hahn (JASA 118(541)) widen the comparison to harder simulations and to real data. They also start "
        "short chains of BART's MCMC from XBART's forests, to get intervals that cover."
    ),
    modules=modules_in(
        __name__, "coverage", "coverage_changes", "accuracy_2023", "peers", "outside", "claims"
    ),
    assumptions=(
        "The paper's text was not available. Table 4's values are second-hand, from the design notes of dbarts, and "
        "were not checked against the paper. For every other item there is no published value on file.",
        "The priors, the update of τ, the 100 cutpoints and the use of all variables follow the authors' code.",
        "Outside Table 4, the number of trees follows the 2019 rule, but is at least 30: the rule alone gives 5 at "
        "n = 300.",
        "The simulation study's sizes, layout and five replicates are assumed. The competitors are those of 2019.",
        "All seven UCI sets are assumed to be the paper's. So are their targets, and the 20 splits with five sixths "
        "for training.",
        "In AirQuality, −200 is a missing value, and rows without a target are left out.",
        "Table 4 is taken to come from the authors' script test_BART_init.R of January 2020, which has its functions, "
        "methods and quantities: 30 predictors uniform on (−2, 2), 5,000 test rows, 30 trees in all three methods, "
        "100 evenly spaced cutpoints in BART, and 26 warm chains from sweeps 15 to 40.",
        "The scored XBART has the package's defaults of April 2021, which redraw τ as the paper describes, and not "
        "the script's own settings. It was chosen after trials of both with four replicates. Its no-split weight is "
        "ln 100 times the formula's, as in the package at the time. Nothing else was set toward the published values.",
        "Unlike the script, we give each warm chain random numbers of its own, and the warm start an XBART fit of its "
        "own. That fit's cuts move to the nearest of BART's cutpoints, and one that then parts no rows is dropped. "
        "All chains use birth and death moves only.",
        "Our XBART standardises y, spreads its cutpoints over the whole node and never cuts between tied values. "
        "The authors' code does none of these.",
    ),
)

EXTENSIONS = Section(
    target="xbart_extensions",
    title="Beyond the XBART papers",
    introduction=(
        "Is our fast, binned sampler the same method as the papers'? Are their sweeps and trees good advice? Does "
        "the warm start gain from its start or from its many chains? And how do our estimators do with no tuning?"
    ),
    modules=modules_in(__name__, "tuning", "chains", "defaults"),
    kind="extension",
)

USER_TABLES = Section(
    target="tables",
    title="Your tables",
    introduction="Our two estimators at their defaults and every competitor, on the tables that your config adds.",
    modules=("boxbart.report.tables_read", *modules_in(__name__, "user_tables")),
    kind="user",
)

SECTIONS = (PAPER_2019, PAPER_2023, EXTENSIONS, USER_TABLES)
