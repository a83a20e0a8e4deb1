// Stands in for ssh2's native add-ons, which it loads inside a try and does without.
throw new Error('Native add-ons do not run in a Worker.');
