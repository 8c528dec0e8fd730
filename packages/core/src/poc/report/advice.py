"""The report's advice for the command line, and what the web app says in its place."""

CORRECT_SEGMENTS = "--by FIELD corrects for it."
LABEL = "`poc judge DIR --sample FILE` writes a sample to label."
DECIDE_ON_CHECK = "--metric NAME makes one the verdict."
CHANGE_READER = "Use --reader local, or --reader PROVIDER/MODEL."
ADD_OPPONENTS = "Name more with --against to test the order."
EXPLAIN = "`poc explain FILE` finds the turning point of a played one."

IN_THE_APP = {
    CORRECT_SEGMENTS: "“Slice by” corrects for it.",
    LABEL: "“Label a sample” lets you check them.",
    DECIDE_ON_CHECK: "A comparison with a check as its metric makes that the verdict.",
    CHANGE_READER: "Choose another reader in the next comparison.",
    ADD_OPPONENTS: "Name more tournament opponents to test the order.",
    EXPLAIN: "Choose one to read its episodes.",
}
