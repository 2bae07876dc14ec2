"""What every page needs: its declaration, its session, jobs, uploads, progress and guests."""
