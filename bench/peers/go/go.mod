module netpark/bench/peers

go 1.23
