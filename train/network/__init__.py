"""The enhanced BiSeNet V2, one block a file.

    picture -> detail branch ----------------------------+-> guided aggregation -> head -> logits
            -> trunk -> pyramid with hybrid attention ---+-> auxiliary head, in training only

Where we depart from the paper, and why:

- Its loss collapses as printed. train/loss.py repairs it, with usual values for the constants that the paper
  leaves out. The `edge` size uses cross-entropy, since the paper's loss does no better.
- Dice is added for each picture, so that a small hub counts as much as a large one.
- Spatial attention has no low-level input, since the paper's formulas never use it.
- Attention is applied once, where the pyramid joins 1/32 to 1/16. The paper says only "at the junctions".
- Beta weighs the semantic features before they are enlarged, which is a quarter of the work.
- It runs on windows and not on whole frames, so that the hub is seen at one scale, in few pixels.
- Windows are drawn at random, so there are steps and no epochs. AdamW warms up and then falls linearly, with
  the trunk at half the rate.
- The `edge` size's dense convolutions take Muon, which learns more a step. AdamW fine-tunes sooner.
- Batch norm is frozen for the last steps, since the passes have different statistics and flight has one set.
"""
