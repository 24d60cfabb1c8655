itc_unit_tests(Compression RequestTest.cpp LINK ITCCompression)
