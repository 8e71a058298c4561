# Writes each page's n-th block of C, C++ or MIR to PAGE.n.inc in `folder`, and fails if none of the
# sources before it uses that file.
FILENAME !~ /\.md$/ { sources = sources $0; next }
FNR == 1 { page = FILENAME; gsub(/.*\/|\.md$/, "", page); count = 0 }
/^```$/ { block = "" }
block { print > (folder "/" block) }
/^```(c|cpp|yaml)$/ {
  block = page "." ++count ".inc"
  if (!index(sources, block)) { print FILENAME ":" FNR ": no test uses " block > "/dev/stderr"; exit 1 }
}
