# Arithmetic and indexed arrays: a sieve.
count=0
for ((n = 2; n < 60000; n++)); do
  ((composite[n])) && continue
  ((count++))
  for ((m = n * n; m < 60000; m += n)); do composite[m]=1; done
done
echo "$count"
