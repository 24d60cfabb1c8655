itc_tablegen(Passes.td ".h=-gen-pass-decls -name Compression")
