title: My course
# author: Your name
# date: 2027-01-31
paper: a4                     # or letter
listings: [python]            # or [python, r], [r], or [] for no code

# Without `lectures:`, every analysis is published. With it, only those listed are, in this order,
# and with no entries nothing is.
# lectures:
#   - name: slr-inference
#     answers: true           # release its answers; speaker notes are never published
#   - slr-faithful
