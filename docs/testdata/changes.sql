UPDATE items SET quantity = quantity + 5 WHERE id = 7;
