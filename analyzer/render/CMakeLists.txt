matlens_library(matlens-render SOURCES Remarks.cpp Table.cpp Text.cpp Words.cpp USES matlens-report)
