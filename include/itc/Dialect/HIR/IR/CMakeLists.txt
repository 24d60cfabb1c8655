itc_tablegen(HIRDialect.td .h=-gen-dialect-decls .cpp=-gen-dialect-defs)
itc_tablegen(HIRTypes.td
  .h=-gen-typedef-decls .cpp=-gen-typedef-defs
  Attrs.h=-gen-attrdef-decls Attrs.cpp=-gen-attrdef-defs
  Enums.h=-gen-enum-decls Enums.cpp=-gen-enum-defs)
itc_tablegen(HIROps.td .h=-gen-op-decls .cpp=-gen-op-defs)
