#!/bin/sh
# Stands in for nvdisasm, with a table of live registers in its form.
cat <<'TABLE'
                                              // +-------+--------+
                                              // | GPR   | PRED   |
  /*0000*/  S2R R9, SR_TID.X ;                // |   2   |        |
  /*0010*/  LDG.E.128 R40, [R2.64] ;          // |  12   |   1    |
  /*0020*/  EXIT ;                            // |   1   |  30    |
TABLE
