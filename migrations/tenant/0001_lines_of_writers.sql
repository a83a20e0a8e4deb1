DROP INDEX `tasks_by_signal`;--> statement-breakpoint
CREATE INDEX `tasks_by_signal` ON `tasks` (`wake_on`,`id`);