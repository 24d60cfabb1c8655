itc_tablegen(MIRDialect.td ".h=-gen-dialect-decls -dialect=mir" ".cpp=-gen-dialect-defs -dialect=mir")
itc_tablegen(MIRInterfaces.td .h=-gen-op-interface-decls .cpp=-gen-op-interface-defs)
itc_tablegen(MIROps.td .h=-gen-op-decls .cpp=-gen-op-defs)
