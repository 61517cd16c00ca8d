# A large log through the tools.
seq 500000 | awk '{ print "host" $1 % 97, "GET /item/" $1, ($1 % 13 ? 200 : 500) }' |
  grep -v ' 500$' | sed 's,/item/,,' | cut -d' ' -f1,3 | sort -k2,2nr | head -n 3
