"""The parts that the panes and dialogs are made of."""
