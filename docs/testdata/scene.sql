CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(40), quantity INT);
INSERT INTO items VALUES (1, 'Hex bolt', 40), (7, 'Washer', 4);
CREATE TABLE stock (sku VARCHAR(20) PRIMARY KEY, qty INT);
INSERT INTO stock VALUES ('bolt', 50);
