# Writes the bytes of the file INPUT to OUTPUT, as the items of a C++ array.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," items ${digits})
file(WRITE ${OUTPUT} "${items}\n")
