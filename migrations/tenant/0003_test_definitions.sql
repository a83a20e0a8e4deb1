CREATE TABLE `test_definitions` (
	`test_id` text NOT NULL,
	`section` text NOT NULL,
	`name` text NOT NULL,
	`definition` text NOT NULL,
	PRIMARY KEY(`test_id`, `section`, `name`)
);
